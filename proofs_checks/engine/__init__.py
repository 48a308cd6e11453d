"""From claims to results: verdicts, sections, saved proofs and parallel runs."""
