"""Remakes the networks in models/trained from a seed: `./run train [landmarks] [palm] [--seed N] [--steps N]`."""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import torch
from examples import Examples, recoloured, tensors
from landmarks import Landmarks
from palm import Palm
from store import store
from torch.optim import Optimizer

MODELS = Path(__file__).resolve().parents[1]
NETWORKS: dict[str, type[Landmarks | Palm]] = {"landmarks": Landmarks, "palm": Palm}
STEPS = {"landmarks": 17_400, "palm": 3_000}
BATCH = 24
# The backbone's rate is in units of each filter's size. Decay draws it back toward the stock weights, which alone have
# seen real hands.
BACKBONE_RATE = 5e-3
BACKBONE_DECAY = 0.04
DECODER_RATE = 3e-3
WARM_UP_STEPS = 100
# Having learned where joints are, the landmark network goes on to learn what is no right hand.
IMPOSTORS_FROM_STEP = 7_500
REPORTS = 40


def optimisers(network: torch.nn.Module) -> list[Optimizer]:
    """Muon for the convolutions' matrices, and AdamW for the rest."""
    learning = {name: value for name, value in network.named_parameters() if value.requires_grad}
    changes = [learning.pop(name) for name in list(learning) if name.endswith(".weight_change")]
    matrices = [learning.pop(name) for name in list(learning) if name.endswith(".matrix")]
    groups = [{"params": changes, "lr": BACKBONE_RATE, "weight_decay": BACKBONE_DECAY}, {"params": matrices}]
    return [
        torch.optim.Muon(groups, DECODER_RATE, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(learning.values(), DECODER_RATE / 3, (0.9, 0.99), weight_decay=0.02, fused=True),
    ]


def train(name: str, steps: int, seed: int, studio: Path, out: Path) -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(seed)
    examples = Examples(studio, name, NETWORKS[name].layout, seed)
    pictures = recoloured(tensors(examples.fresh(64))["picture"])
    network = NETWORKS[name](MODELS / "converted" / f"stock-{name}.onnx", pictures).to(device)
    steppers = optimisers(network)

    def rate(step: int) -> float:
        return min((step + 1) / WARM_UP_STEPS, 1, 1.5 * (1 - step / steps))

    schedules = [torch.optim.lr_scheduler.LambdaLR(stepper, rate) for stepper in steppers]
    every, sums, started = max(steps // REPORTS, 1), defaultdict[str, float](float), time.monotonic()
    for step in range(1, steps + 1):
        if step == IMPOSTORS_FROM_STEP:
            examples.add_impostors(seed + 1)
        truth = {key: value.to(device) for key, value in examples.batch(BATCH).items()}
        with torch.autocast(device.type, torch.bfloat16):
            found = network(recoloured(truth["picture"]).to(torch.bfloat16, memory_format=torch.channels_last))
        losses = network.losses(found, truth)
        network.zero_grad()
        torch.stack([loss for key, loss in losses.items() if not key.startswith("_")]).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        for stepper, schedule in zip(steppers, schedules, strict=True):
            stepper.step()
            schedule.step()
        for key, loss in losses.items():
            sums[key.lstrip("_")] += loss.item() / every
        if step % every == 0 or step == steps:
            figures = " ".join(f"{key} {mean:.3f}" for key, mean in sums.items())
            print(f"{name} {step}/{steps} {time.monotonic() - started:.0f} s: {figures}", flush=True)
            sums.clear()
            store(network, network.outputs, pictures[:1], out / f"{name}.onnx")
    examples.studio.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", choices=NETWORKS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--studio", type=Path, default=MODELS.parent / "target/release/studio")
    parser.add_argument("--out", type=Path, default=MODELS / "trained")
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)
    for name in arguments.networks or NETWORKS:
        train(name, arguments.steps or STEPS[name], arguments.seed, arguments.studio, arguments.out)


if __name__ == "__main__":
    main()
