---
models_aliases: []
slot1_model: null
slot2_model: null
slot3_model: null
slot4_model: null
slot5_model: null
slot6_model: null
models_also_warm: []
models_keep_warm_service: true
status_metrics_file: null
