---
galaxy_info:
  author: slotbench maintainers
  description: Pull the selected models and keep them warm
  license: GPL-3.0-or-later
  min_ansible_version: "2.22"
dependencies: []
