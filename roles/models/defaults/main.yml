---
models_aliases: []
slot5_model: null
slot6_model: null
models_keep_warm_service: true
