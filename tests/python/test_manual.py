import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_code_of_the_manual_runs(tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples/golub/data/golub_train.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    exec("\n".join(blocks), {})
    assert (tmp_path / "panel.model").exists()
