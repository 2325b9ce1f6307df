"""The help for a value that no checkpoint holds is in the words of the script's own stack."""

import pytest

from tests.analysis import test_jax, test_keras, test_tensorflow
from tests.rules.linting import concise, lint, write

NOISY = "    noise *= 0.9\n    for batch in data:\n        update(batch * noise)"
SCRIPTS = {
    "saved tree": test_keras.changed(test_jax.IMPORTS + test_jax.SCRIPTS["loose"], *test_jax.STATISTICS.items()),
    "tf.Variable": test_tensorflow.script(
        load=test_tensorflow.PARTS["load"] + "\nnoise = 1.0",
        train=NOISY,
    ),
    "beside the model": test_tensorflow.script(
        holder="import os",
        manager="noise = 1.0",
        load='first = 0\nif os.path.exists("w.h5"):\n    net.load_weights("w.h5")\n    first = int(sys.argv[1])',
        loop="for epoch in range(first, 9):",
        train=NOISY,
        save='    net.save_weights("w.h5")',
    ),
}


@pytest.mark.parametrize("words", SCRIPTS)
def test_the_help_fits_the_stack(tmp_path, words):
    report = lint([write(tmp_path, {"train.py": SCRIPTS[words]})])
    assert [words in each.help for each in report.findings if each.code == "RSM312"] == [True], concise(report)
