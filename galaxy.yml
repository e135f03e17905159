---
namespace: slotbench
name: ollama
version: 2.0.0
readme: README.md
authors:
  - slotbench maintainers
description: Choose the six Ollama models that deserve to stay warm on a dual-socket CPU host, with evidence.
license:
  - GPL-3.0-or-later
tags: [ai, benchmark, infrastructure, linux, ollama, tools]
dependencies: {}
build_ignore:
  - ".*"
  - "*.tar.gz"
  - "*/__pycache__"
  - ansible.cfg
  - bench-out
  - benchmarks
  - local.yml
  - Makefile
  - playbooks/collections
  - private
  - pyproject.toml
  - requirements-dev.txt
  - tests
