"""A simulated Ollama host, for the demo, the tests and the speed benchmarks. See docs/simulator.md."""

from .faults import Fault
from .fleet import Fleet, OpenAIStyle, ReplyTokens, load_fleet
from .instance import Instance
from .log import Event
from .model import Model
from .server import Simulator

__all__ = ["Event", "Fault", "Fleet", "Instance", "Model", "OpenAIStyle", "ReplyTokens", "Simulator", "load_fleet"]
