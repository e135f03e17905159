---
galaxy_info:
  author: slotbench maintainers
  description: Measure the installed models and choose the six slots
  license: GPL-3.0-or-later
  min_ansible_version: "2.22"
dependencies: []
