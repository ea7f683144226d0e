paper_student:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.student.Student
  data_root: ${globals:data_root}
  model: Qwen/Qwen2.5-VL-7B-Instruct
  image_options: {size: {shortest_edge: 3136, longest_edge: 802816}} # pixels: 1,024 tokens at most
  cache_gb: 8

judge:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.vllm_chat.VllmChat
  data_root: ${globals:data_root}
  model: Qwen/Qwen3-VL-8B-Instruct
  arguments: {max_model_len: 8192, gpu_memory_utilization: 0.8}
