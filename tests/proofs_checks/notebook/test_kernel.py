"""The example notebook, and a front end's messages, in a real kernel."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

pytest.importorskip("ipykernel")
ROOT = Path(__file__).parents[3]
CHECKS = """
assert derivation.passes(strict=True) and hope.passes() and risk.passes(strict=True)
assert np.isclose(least_squares, np.trace(np.linalg.inv(X.T @ X)))
by_hand = [np.sum(1 / eigenvalues[:q]) + np.sum((P[:, q:].T @ beta) ** 2) for q in kept]
assert np.allclose(total, by_hand) and total.min() < least_squares / 2
weakest = [risk["of_components"].formula(**parts(q) | {"beta": 3 * P[:, -1]}) for q in kept]
assert min(weakest) > least_squares
"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """It has run the example, and its kernel is still alive."""
    notebook, folder = (
        nbformat.read(ROOT / "examples" / "principal_components.ipynb", 4),
        tmp_path_factory.mktemp("j"),
    )
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS))
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": ROOT}})
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(folder))
        patch.delenv("MPLBACKEND", raising=False)
        with client.setup_kernel():
            for place, cell in enumerate(notebook.cells):
                client.execute_cell(cell, place)
            yield client


def test_the_example_goes_from_typeset_proofs_to_a_plot(client):
    shown = {cell.id: cell.outputs[-1].data for cell in client.nb.cells if cell.get("outputs")}
    assert all("<math" in shown[name]["text/html"] for name in ("model", "projection", "hope", "risk"))
    assert "In[3]:2: proved: split" in shown["projection"]["text/plain"]
    assert "image/png" in shown["plot"]


def test_a_hypothesis_goes_when_the_front_end_edits_or_deletes_its_cell(client):
    def run(text, **metadata):
        content = {"code": text, "silent": False, "allow_stdin": True, "stop_on_error": False}
        message = client.kc.session.msg("execute_request", content, metadata=metadata)
        client.kc.shell_channel.send(message)
        return client.wait_for_reply(message["header"]["msg_id"])["content"]["status"]

    def is_proved(**metadata):
        run("%%claims last\nclaim A B = B A", cellId="c", **metadata)
        return run("assert last.passes()\n", cellId="d") == "ok"

    run("%%claims\nsection New\nlet A, B : n x n", cellId="a")
    for text, holds in (("assume A = I", True), ("assume A = A'", False), ("assume B = I", True)):
        run(f"%%claims\n{text}", cellId="b")
        assert is_proved() == holds
    assert not is_proved(deletedCells=["b"])
