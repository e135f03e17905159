---
galaxy_info:
  author: slotbench maintainers
  description: Run one pinned Ollama instance on each NUMA node
  license: GPL-3.0-or-later
  min_ansible_version: "2.22"
dependencies: []
