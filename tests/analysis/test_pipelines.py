"""Data pipelines that a library puts together from stages: WebDataset's, and those of `torchdata.nodes`."""

import pytest

import resumelint
from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, SAVE, STEP, block
from tests.rules.linting import codes, lint, options, write

HEAD = IMPORTS + "import acme, torchdata.nodes as tn, webdataset as wds\n" + BUILD.rpartition("loader =")[0] + RESTORE
PIPELINE = "wds.DataPipeline(wds.SimpleShardList('a.tar'), wds.detshuffle(8{}), wds.batched(4))"
PLAIN = PIPELINE.format("")
NODES = "tn.Loader(tn.Batcher(tn.SamplerWrapper(torch.utils.data.DistributedSampler(range(9){}){}), 4))"


def script(loader, save_at=1):
    loops = "for epoch in range(start, 10):\n    for batch in loader:\n"
    return f"{HEAD}loader = {loader}\n{loops}{block(STEP, 2)}{block(SAVE, save_at)}"


@pytest.mark.parametrize(
    ("loader", "restarts"),
    [
        (PLAIN, True),
        (PIPELINE.format(", epoch=start - 1"), False),
        (PIPELINE.format(", seed=start"), False),
        (PIPELINE.format(", epoch=acme.epoch()"), False),
        (PLAIN + "\nloader.stage(1).epoch = start - 1", False),
        ("wds.WebDataset('a.tar').compose(wds.detshuffle(8)).decode().batched(4)", True),
        ("wds.WebDataset('a.tar').shuffle(8).batched(4)", False),
        (f"DataLoader({PLAIN})", True),
        (f"wds.WebLoader({PLAIN}, num_workers=2)", False),
        (f"wds.WebLoader({PLAIN}, num_workers=2, persistent_workers=True)", True),
        ("wds.DataPipeline(wds.ResampledShards('a.tar', deterministic=True)).with_epoch(9)", True),
        ("wds.DataPipeline(wds.ResampledShards('a.tar'), wds.detshuffle(8)).with_epoch(9)", False),
        (NODES.format("", ""), True),
        (NODES.format("", ", initial_epoch=start"), False),
        (NODES.format(", shuffle=False", ""), False),
    ],
)
def test_a_stage_that_counts_its_passes(loader, restarts, tmp_path):
    report = lint(write(tmp_path, {"train.py": script(loader)}))
    assert codes(report) == ["RSM204"] * restarts
    assert report.runs[0].resumes


@pytest.mark.parametrize(
    ("loader", "is_lost"),
    [
        ("wds.WebDataset('a.tar').batched(4)", True),
        ("wds.WebLoader(wds.WebDataset('a.tar', resampled=False))", True),
        ("DataLoader(wds.WebDataset('a.tar', resampled=True).batched(4))", False),
        ("wds.WebLoader(wds.WebDataset('a.tar', resampled=acme.option))", False),
        ("wds.WebDataset('a.tar').slice(saved['epoch'], None)", False),
        ("tn.Batcher(tn.IterableWrapper(range(9)), 4)", True),
    ],
)
def test_a_checkpoint_inside_a_pass(loader, is_lost, tmp_path):
    assert ("RSM102" in codes(lint(write(tmp_path, {"train.py": script(loader, save_at=2)})))) == is_lost


def test_a_bare_node_is_restored_by_reset(tmp_path):
    text = script("tn.Batcher(tn.IterableWrapper(range(9)), 4)\nloader.reset(saved['data'])", save_at=2)
    text = text.replace('"epoch": epoch + 1', '"epoch": epoch, "data": loader.state_dict()')
    assert codes(lint(write(tmp_path, {"train.py": text}))) == []
    assert codes(lint(write(tmp_path, {"train.py": text.replace("saved['data']", "")}))) == ["RSM103"]


@pytest.mark.parametrize(
    ("loader", "cured"),
    [(PLAIN, PIPELINE.format(", epoch=start - 1")), (NODES.format("", ""), NODES.format("", ", initial_epoch=start"))],
)
def test_the_stage_is_built_at_the_restored_epoch(loader, cured, tmp_path):
    resumelint.fix(write(tmp_path, {"train.py": script(loader)}), options())
    assert (tmp_path / "train.py").read_text(encoding="utf-8") == script(cured)


def test_there_is_no_fix_for_a_stage_that_is_built_before_the_resume(tmp_path):
    text = script("early").replace("start = 0\n", f"early = {PLAIN}\nstart = 0\n")
    [finding] = lint(write(tmp_path, {"train.py": text})).findings
    assert (finding.code, finding.fix) == ("RSM204", None)
