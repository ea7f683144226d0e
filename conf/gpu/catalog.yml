# `kedro run --env gpu`: one GPU of 40 GB or more, and the `vllm` extra. See docs/how-to/models.md.
# Each entry replaces the whole entry of that name in conf/base or conf/local.

# One server writes facts, captions and questions, and verifies answers.
teacher: &teacher
  type: scigram.datasets.ServiceDataset
  service: scigram.services.vllm_chat.VllmChat
  data_root: ${globals:data_root}
  model: Qwen/Qwen3-VL-8B-Instruct
  arguments:
    max_model_len: 8192
    gpu_memory_utilization: 0.8 # the encoders and the fact checker run beside it
    limit_mm_per_prompt: {image: 8, video: 0} # questions about papers show several

verifier: *teacher

fact_writer: *teacher

image_search:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.search.combined.SearchSources
  data_root: ${globals:data_root}
  sources: # docs/reference/stages/web.md lists others
    - service: scigram.services.search.commons.Commons # set SCIGRAM_CONTACT to your email
