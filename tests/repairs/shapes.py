"""Small trainers in the shapes that the rewriting fixes treat specially, made from one frame."""

from dataclasses import dataclass
from textwrap import indent

IMPORTS = {
    "itertools.": "import itertools",
    "os.": "import os",
    "torch.": "import torch",
    "Accelerator(": "from accelerate import Accelerator, DataLoaderConfiguration",
    " DataLoader(": "from torch.utils.data import DataLoader",
    "StatefulDataLoader(": "from torchdata.stateful_dataloader import StatefulDataLoader",
    "tqdm(": "from tqdm.auto import tqdm",
}
FRAME = """\
torch.manual_seed(0)
data = torch.utils.data.TensorDataset(torch.randn(32, 3))
{setup}
model = torch.nn.Linear(3, 3)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
{prepare}
first = step = 0
if os.path.exists("last.pt"):
    saved = torch.load("last.pt")
{load}
    step = saved["step"]
    first = {first}
{resumed}
for epoch in range(first, 3):
{loop}
{guard}
        loss = (model({inputs}) - x).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        step += 1
        print("step", epoch, {shown}, loss.item())
        if step % 3 == 0 or step == 8:
            state = {{"model": model.state_dict(), "epoch": epoch, "step": step}}
{save}
            {write}
{end}
"""
STATEFUL = {
    "setup": "loader = StatefulDataLoader(data, batch_size=4, shuffle=True)",
    "prepare": "",
    "load": 'loader.load_state_dict(saved["loader"])',
    "first": 'saved["epoch"]',
    "resumed": "",
    "loop": "for (x,) in loader:",
    "guard": "",
    "inputs": "x",
    "shown": "step",
    "save": 'state["loader"] = loader.state_dict()',
    "write": 'torch.save(state, "last.pt")',
    "end": "",
}
NUMBERED = {"loop": "for i, (x,) in enumerate(loader):", "shown": "i"}
BREAKS = {"guard": "if i == 6:\n    break"}
SKIPPING = {
    "setup": "loader = DataLoader(data, batch_size=4)",
    "load": "",
    "save": "",
    "first": "step // len(loader)",
    "resumed": "done = step % len(loader)",
}
DEPTHS = {"load": 1, "loop": 1, "guard": 2, "save": 3, "end": 1}


def accelerated(options, loader="DataLoader(data, batch_size=4, shuffle=True)"):
    return {
        "setup": f"config = DataLoaderConfiguration({options})\n"
        f"accelerator = Accelerator(cpu=True, dataloader_config=config)\nloader = {loader}",
        "prepare": "model, optimizer, loader = accelerator.prepare(model, optimizer, loader)",
        "load": 'accelerator.load_state("state")',
        "save": 'accelerator.save_state("state")',
    }


def script(**parts):
    parts = STATEFUL | parts
    parts["load"] = 'model.load_state_dict(saved["model"])\n' + parts["load"]
    body = FRAME.format(**{name: indent(code, "    " * DEPTHS.get(name, 0)) for name, code in parts.items()})
    imports = [line for sign, line in IMPORTS.items() if sign in body]
    return "\n".join([*imports, "", *filter(str.strip, body.splitlines()), ""])


@dataclass(frozen=True)
class Shape:
    """`writes` is a piece of what the fix for `code` must write; None where it must leave the script alone."""

    code: str
    writes: str | None
    text: str


SEEDABLE = accelerated("use_seedable_sampler=True") | {"first": SKIPPING["first"], "resumed": SKIPPING["resumed"]}
# accelerate marks state from an epoch's last batch as finished. With 11 batches, no resume starts from one.
ACCELERATE_STATEFUL = accelerated("use_stateful_dataloader=True", "DataLoader(data, batch_size=3)")
SHARED = "g = torch.Generator().manual_seed(1)\n"
NOISY = {
    "inputs": "x + torch.randn(3)",
    "load": STATEFUL["load"] + '\ntorch.set_rng_state(saved["rng"])',
    "save": STATEFUL["save"] + '\nstate["rng"] = torch.get_rng_state()',
}
DISTRIBUTED = "torch.utils.data.DistributedSampler(data, num_replicas=1, rank=0)"

SHORTENED = accelerated("", f"DataLoader(data, batch_size=4, sampler={DISTRIBUTED})") | {
    "first": "step // 8\n    loader = accelerator.skip_first_batches(loader, step % 8)",
    "loop": "loader.set_epoch(epoch)\nfor (x,) in loader:",
}
RESTORED_FIRST = {"first": "step // 8", "resumed": "done = step % 8"}

SHAPES = {
    "restored count": Shape("RSM101", "start=step % len(loader)", script(**NUMBERED)),
    "count that older checkpoints lack": Shape(
        "RSM101", "._num_yielded", script(**NUMBERED).replace('saved["step"]', 'saved.get("step", 0)')
    ),
    "loop that breaks": Shape("RSM101", "._num_yielded", script(**NUMBERED, **BREAKS)),
    "eager bar": Shape(
        "RSM101", "._num_yielded", script(**BREAKS, loop="for i, (x,) in enumerate(tqdm(loader)):", shown="i")
    ),
    "iterator with a name": Shape(
        "RSM101",
        "start=it._num_yielded",
        script(**BREAKS, loop="it = iter(loader)\nfor i, (x,) in enumerate(it):", shown="i"),
    ),
    "zip with count": Shape(
        "RSM101",
        "._num_yielded + 1)",
        script(**BREAKS, loop="for i, (x,) in zip(itertools.count(1), loader):", shown="i"),
    ),
    "islice in one epoch": Shape(
        "RSM101",
        "done if epoch == first else 0",
        script(
            **SKIPPING,
            loop="rest = itertools.islice(loader, done, None) if epoch == first else loader\n"
            "for i, (x,) in enumerate(rest):",
            shown="i",
        ),
    ),
    "accelerate's stateful loader": Shape("RSM101", "% len(loader)", script(**ACCELERATE_STATEFUL, **NUMBERED)),
    "accelerate's stateful loader in a loop that breaks": Shape(
        "RSM101", ".next_iter_state", script(**ACCELERATE_STATEFUL, **NUMBERED, **BREAKS)
    ),
    "index measured against what is left": Shape(
        "RSM101",
        None,
        script(
            **SEEDABLE,
            loop="loader.set_epoch(epoch)\nrest = accelerator.skip_first_batches(loader, done)\n"
            "for i, (x,) in enumerate(rest):",
            shown="i, i / len(rest)",
            end="done = 0",
        ),
    ),
    "skip in the loop's header": Shape(
        "RSM201",
        "active_loader.set_epoch(epoch)",
        script(**SEEDABLE, loop="for (x,) in accelerator.skip_first_batches(loader, done):", end="done = 0"),
    ),
    "shuffle by a flag, with workers by a flag": Shape(
        "RSM202",
        "manual_seed(g.initial_seed())",
        script(
            setup=SHARED + 'shuffle, workers = "ORDERED" not in os.environ, int(os.environ.get("WORKERS", 0))\n'
            "loader = StatefulDataLoader(data, 4, shuffle=shuffle, num_workers=workers, generator=g)"
        ),
    ),
    "generator that also makes noise": Shape(
        "RSM202",
        "g.initial_seed() + 1",
        script(
            setup=SHARED + "loader = StatefulDataLoader(data, 4, shuffle=True, generator=g)",
            inputs="x + torch.randn(3, generator=g)",
            load=STATEFUL["load"] + '\ng.set_state(saved["g"])',
            save=STATEFUL["save"] + '\nstate["g"] = g.get_state()',
        ),
    ),
    "shortened loader that is told its epoch": Shape("RSM106", "if batches_to_skip:", script(**SHORTENED)),
    "shortened loader whose sampler is told its epoch": Shape(
        "RSM106",
        "active_loader.set_epoch(epoch)",
        script(**SHORTENED | {"loop": "loader.batch_sampler.sampler.set_epoch(epoch)\nfor (x,) in loader:"}),
    ),
    "shortened loader in a bar, numbered and measured": Shape(
        "RSM106",
        "active_loader.end_of_dataloader",
        script(
            **SHORTENED
            | {
                "loop": "loader.set_epoch(epoch)\nbar = tqdm(loader, total=len(loader), disable=True)\n"
                "for i, (x,) in enumerate(bar):",
                "shown": "i, len(loader), len(loader.dataset), loader.end_of_dataloader",
            }
        ),
    ),
    "shortened loader whose length bounds the loop": Shape(
        "RSM106",
        "range(len(active_loader))",
        script(
            **SHORTENED
            | {
                "loop": "loader.set_epoch(epoch)\nrest = iter(loader)\n"
                "for _ in range(len(loader)):\n    (x,) = next(rest)"
            }
        ),
    ),
    "loader shortened by a conditional expression": Shape(
        "RSM106",
        "batches_to_skip = step % 8 if step else 0",
        script(
            **SHORTENED
            | {
                "first": "step // 8",
                "resumed": "loader = accelerator.skip_first_batches(loader, step % 8) if step else loader",
            }
        ),
    ),
    "loader shortened in the loop, then told its epoch": Shape(
        "RSM106",
        "active_loader.set_epoch(epoch)",
        script(
            **SHORTENED
            | RESTORED_FIRST
            | {
                "loop": "if epoch == first:\n    loader = accelerator.skip_first_batches(loader, done)\n"
                + SHORTENED["loop"]
            }
        ),
    ),
    "shortened loader with a name of its own": Shape(
        "RSM106",
        "rest.set_epoch(epoch)",
        script(
            **SHORTENED
            | {
                "first": "step // 8",
                "resumed": "rest = accelerator.skip_first_batches(loader, step % 8)",
                "loop": "loader.set_epoch(epoch)\nfor (x,) in rest:",
            }
        ),
    ),
    "seedable loader shortened for good": Shape(
        "RSM106", "    loader.set_epoch(epoch)", script(**SEEDABLE | {"first": SHORTENED["first"], "resumed": ""})
    ),
    "copy that skips, made before the epoch is set": Shape(
        "RSM201",
        "rest.set_epoch(epoch)",
        script(
            **SEEDABLE | {"resumed": "rest = accelerator.skip_first_batches(loader, step % 8) if step else loader"},
            loop="for (x,) in rest:",
            end="rest = loader",
        ),
    ),
    "skipped number that sums the epoch up": Shape(
        "RSM106",
        "print(len(loader) - done)\n    done = 0",
        script(**SKIPPING, loop="for (x,) in itertools.islice(loader, done, None):", end="print(len(loader) - done)"),
    ),
    "cycle that takes the loader's name": Shape(
        "RSM106",
        "batches = itertools.chain.from_iterable(itertools.repeat(batches))",
        script(
            setup="loader = StatefulDataLoader(data, batch_size=4)",
            first="step // 3",
            resumed="batches = loader\nbatches = itertools.cycle(batches)",
            loop="for _ in range(3):\n    (x,) = next(batches)",
        )
        .replace("range(first, 3)", "range(first, 7)")
        .replace(" or step == 8", ""),
    ),
    "computed skip": Shape(
        "RSM106",
        "if epoch == first else 0",
        script(**SKIPPING | {"resumed": "start = step"}, loop="for (x,) in itertools.islice(loader, start % 8, None):"),
    ),
    "skip that a count is built on": Shape(
        "RSM106",
        None,
        script(**SKIPPING, loop="for (x,) in itertools.islice(loader, done, None):", shown="done + step"),
    ),
    "both of torch's samplers, with a worker": Shape(
        "RSM111",
        "import BatchSampler, RandomSampler",
        script(
            setup="order = torch.utils.data.BatchSampler(torch.utils.data.RandomSampler(data), 4, False)\n"
            "loader = StatefulDataLoader(data, batch_sampler=order, num_workers=1)"
        ),
    ),
    "weighted sampler with its own generator": Shape(
        "RSM111",
        "manual_seed(1 + epoch)",
        script(
            setup=SHARED + "sampler = torch.utils.data.WeightedRandomSampler([1.0] * 32, 32, generator=g)\n"
            "loader = StatefulDataLoader(data, 4, sampler=sampler)"
        ),
    ),
    "sampler that may be None": Shape(
        "RSM204",
        'if hasattr(sampler, "set_epoch"):',
        script(
            setup=f'sampler = None if "ALONE" in os.environ else {DISTRIBUTED}\n'
            "loader = StatefulDataLoader(data, 4, sampler=sampler)"
        ),
    ),
    "order set after the load": Shape(
        "RSM208",
        "generator=torch.Generator()",
        script(
            **NOISY,
            setup=f"sampler = {DISTRIBUTED}\nloader = StatefulDataLoader(data, 4, sampler=sampler)",
            loop="sampler.set_epoch(epoch)\nfor (x,) in loader:",
        ),
    ),
    "epoch with a default": Shape("RSM402", 'saved.get("epoch", 0)\n', script(first='saved.get("epoch", -1) + 1')),
    "epoch that a scheduler reads too": Shape(
        "RSM402",
        None,
        script(
            first='saved["epoch"] + 1',
            resumed="decay = torch.optim.lr_scheduler.StepLR(optimizer, 2, last_epoch=first - 2)",
            end="decay.step()",
        ),
    ),
    "save into an open file": Shape("RSM503", None, script(write='torch.save(state, open("last.pt", "wb"))')),
}
