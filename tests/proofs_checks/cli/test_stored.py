from pathlib import Path

from click.testing import CliRunner

from proofs_checks.cli import main

STORED = Path(__file__).parents[2] / "fixtures" / "certificates"


def test_certificates_of_format_1_still_replay():
    outcome = CliRunner().invoke(
        main, ["verify", *(str(STORED / f"format1.{end}") for end in ("claims", "json"))]
    )
    assert outcome.exit_code == 0, outcome.output
