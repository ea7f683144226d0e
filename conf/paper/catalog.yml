# `kedro run --env paper`: the models and data of SciGram (arXiv:2609.00948). See docs/how-to/models.md.
# Each entry replaces the whole entry of that name in conf/base or conf/local.

benchmark:
  type: scigram.datasets.QuestionsDataset
  path: ${globals:benchmark}
  sources: [{name: tqa, path: "${globals:tqa}"}, scienceqa, ai2d]
  metadata: {kedro-viz: {layer: raw}}

train_questions:
  type: scigram.datasets.TrainQuestionsDataset
  path: ${globals:train_questions}
  sources: [{name: tqa, path: "${globals:tqa}"}, scienceqa, ai2d, openbookqa, arc]
  metadata: {kedro-viz: {layer: raw}}

general_frequencies:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.frequencies.BritishNationalCorpus
  data_root: ${globals:data_root}
  path: data/01_raw/bnc # the Texts directory of its XML edition

fact_writer:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.vllm_chat.VllmChat
  data_root: ${globals:data_root}
  model: meta-llama/Meta-Llama-3-8B-Instruct # gated: accept its terms and set HF_TOKEN
  arguments: {max_model_len: 4096, gpu_memory_utilization: 0.8}

image_search:
  type: scigram.datasets.ServiceDataset
  service: scigram.services.search.combined.SearchSources
  data_root: ${globals:data_root}
  sources:
    - service: scigram.services.search.duckduckgo.DuckDuckGo

teacher: &teacher
  type: scigram.datasets.ServiceDataset
  service: scigram.services.vllm_chat.VllmChat
  data_root: ${globals:data_root}
  model: Qwen/Qwen2-VL-7B-Instruct
  arguments:
    max_model_len: 8192
    gpu_memory_utilization: 0.8
    limit_mm_per_prompt: {image: 8, video: 0}

verifier: *teacher # asked nothing while `synthesis.checks` are off
