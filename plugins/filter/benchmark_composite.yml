---
DOCUMENTATION:
  name: benchmark_composite
  short_description: The composite score of a quality, a speed and a latency
  description:
    - 0.45 quality + 0.30 min(tok/s / ceiling, 1) + 0.25 max(1 - latency_ms / 5000, 0), to three decimals.
  author: slotbench maintainers (!UNKNOWN)
  options:
    _input:
      description: Quality, from 0 to 1.
      type: float
      required: true
    tokens_per_sec:
      description: Generation speed.
      type: float
      required: true
    latency_ms:
      description: Latency in milliseconds.
      type: float
      required: true
    ceiling:
      description: The speed that earns the full speed score. By default the default of C(benchmark_toks_norm_ceiling).
      type: float

EXAMPLES: |
  composite: "{{ 0.833 | slotbench.ollama.benchmark_composite(tokens_per_sec=23.5, latency_ms=1568.5) }}"  # 0.723

RETURN:
  _value:
    description: The composite, from 0 to 1.
    type: float
