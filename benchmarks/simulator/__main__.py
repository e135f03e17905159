"""The command line: `python -m benchmarks.simulator`."""

import argparse
import logging
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from plugins.module_utils._errors import InputError, SlotbenchError

from .datasets import load_dataset
from .fleet import Fleet, ReplyTokens, load_fleet
from .model import Model
from .schema import explain
from .server import Simulator

DEMO_FLEET = Path(__file__).parent / "fleets" / "demo.yml"


def build(arguments: Sequence[str] | None = None) -> Simulator:
    """The simulator that a command line describes, not yet serving."""
    args = _parser().parse_args(arguments)
    if args.debug:
        logging.basicConfig(format="%(message)s")
        logging.getLogger(__package__).setLevel(logging.DEBUG)
    single = args.port is not None
    fleet = _one_fast_model() if single and not args.fleet else load_fleet(args.fleet or DEMO_FLEET)
    try:
        for key in ("seed", "time_scale"):
            if getattr(args, key) is not None:
                setattr(fleet, key, getattr(args, key))
        if args.success_rate is not None:
            for model in (*fleet.models, *fleet.registry):
                model.success_rate = args.success_rate
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        raise InputError(f"--{key.replace('_', '-')}:{explain(error).partition(':')[2]}.") from error
    name = args.dataset or ("aime" if args.dataset_split else None)
    dataset = load_dataset(name, args.dataset_split or "train") if name else None
    return Simulator(fleet, ports=[args.port] if single else args.ports, host=args.host, dataset=dataset)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), build() as simulator:
            print("Simulated Ollama is ready at", *simulator.urls, flush=True)
            signal.pause()
    except SlotbenchError as error:
        sys.exit(str(error))


def _one_fast_model() -> Fleet:
    model = Model("llama", tokens_per_sec=2000, load_seconds=0)
    return Fleet([model], reply_tokens=ReplyTokens(checked_code=0, checked_other=0), any_model=True)


def _port(text: str) -> int:
    if not text.strip().isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.simulator", description="Serve simulated models by Ollama's and OpenAI's APIs."
    )
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    ports = parser.add_mutually_exclusive_group()
    ports.add_argument("--port", type=_port, help="one server on this port; 0 picks a free one")
    ports.add_argument(
        "--ports",
        type=lambda text: [_port(part) for part in text.split(",")],
        default=[0, 0],
        metavar="A,B",
        help="an instance on each (default: two free ports)",
    )
    parser.add_argument("--fleet", type=Path, metavar="FILE", help="default: the demo's; with --port, one fast model")
    parser.add_argument(
        "--success-rate", type=float, help="from 0 to 1, for every model (default: the fleet's, or 0.8)"
    )
    parser.add_argument("--dataset", help="answer only this: a suite file, a built-in suite, or aime")
    parser.add_argument("--dataset-split", help="of aime, which it implies without --dataset (default: train)")
    parser.add_argument("--seed", type=int, help="decides which answers are right")
    parser.add_argument("--time-scale", type=float, help="real seconds for each simulated one")
    parser.add_argument("--debug", action="store_true", help="log requests and matching to stderr")
    return parser


if __name__ == "__main__":
    main()
