"""A simulated Ollama host, for the demo, the tests and the speed benchmarks. See docs/simulator.md."""

from .faults import Fault
from .fleet import Fleet, Instance, ReplyTokens, load_fleet
from .log import Event
from .model import Model
from .server import Simulator

__all__ = ["Event", "Fault", "Fleet", "Instance", "Model", "ReplyTokens", "Simulator", "load_fleet"]
