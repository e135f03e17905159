---
galaxy_info:
  author: slotbench maintainers
  description: Rank models on any suite, at any endpoints
  license: GPL-3.0-or-later
  min_ansible_version: "2.22"
dependencies: []
