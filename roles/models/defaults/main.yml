---
models_aliases: []
# models_aliases:
#   - {name: coder-128k, slot: 3, num_ctx: 131072}
#   - {name: coder-32k, slot: 4, num_ctx: 32768}
#   - {name: coder-rotate, slot: 6, num_ctx: 32768}
#   - {name: llama-family, model: "llama3.2:3b", system: Answer kindly and in words that a child can follow.}
#   - {name: gemma-family, model: "gemma3:12b-it-q4_K_M", system: Answer kindly and in words that a child can follow.}
slot5_model: null
slot6_model: null
models_keep_warm_service: true
