---
DOCUMENTATION:
  name: benchmark_tier
  short_description: The size tier of a model
  description:
    - Multiplies the size on disk by the overhead factor, and compares the result with the tiers' bounds.
  author: slotbench maintainers (!UNKNOWN)
  options:
    _input:
      description: Size on disk, in GB of 10^9 bytes.
      type: float
      required: true
    small_max_gb:
      description: Estimated RAM below which a model is small. By default the default of C(benchmark_small_max_gb).
      type: float
    medium_max_gb:
      description: Estimated RAM above which a model is large. By default the default of C(benchmark_medium_max_gb).
      type: float
    overhead_factor:
      description: Estimated RAM over size on disk. By default the default of C(benchmark_size_overhead_factor).
      type: float

EXAMPLES: |
  tier: "{{ 9 | slotbench.ollama.benchmark_tier }}"  # medium
  with_other_bounds: "{{ 9 | slotbench.ollama.benchmark_tier(small_max_gb=12, medium_max_gb=20) }}"  # small

RETURN:
  _value:
    description: V(small), V(medium) or V(large).
    type: str
