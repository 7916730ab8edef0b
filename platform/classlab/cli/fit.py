"""`classlab fit`."""

import sys
from argparse import Namespace

from classlab.errors import UserError
from classlab.publish.tracking.tracker import Tracker
from classlab.store import database


def main(options: Namespace) -> int:
    """Save the model, and log it to MLflow."""
    out, name = database.locate(options.folder)
    with database.opened(out) as record, Tracker(out) as tracker:
        from classlab.data.phrases import quoted
        from classlab.publish.text import printable
        from classlab.publish.tracking.rows import run_key
        from classlab.store.model_file import is_model
        from classlab.store.studies import find_version, read_study
        from classlab.workflow.final_fit import final_model, pick

        if options.to.exists() and not is_model(options.to):
            raise UserError(
                f"{options.to} exists and is not a model, so it is left alone. Choose another --to."
            )
        stored = read_study(record, out, name, find_version(record, name, options.version))
        block, row = pick(stored, options.dataset, options.method)
        tracker.send("add_runs", current=name)
        tracker.send("add_reports")
        model = final_model(stored, block.dataset, row.method, options.with_test)
        options.to.parent.mkdir(parents=True, exist_ok=True)
        model.save(options.to)
        tuned = "".join(f", {key} = {value}" for key, value in model.provenance["tuned"].items())
        n_cases, n_all = model.provenance["n_cases"], len(stored.datasets[block.dataset].y)
        cases = f"all {n_cases:,} cases" if n_cases == n_all else f"the {n_cases:,} training cases"
        print(printable(f"Saved {options.to}: {row.method}, fitted to {cases} of {block.dataset}{tuned}."))
        if model.reading.get("offered"):
            print(printable(f"It needs only the columns {quoted(model.columns, 30)}."))
        if (threshold := model.provenance["threshold"]) not in (None, 0.5):
            print(
                printable(f"It says {model.provenance['positive']} from a probability of {threshold:.3g} up.")
            )
        sys.stdout.flush()
        tracker.send(
            "add_model",
            study=name,
            run_key=run_key(block, row),
            path=str(options.to.absolute()),
            reading=dict(model.reading),
            labels=model.classes.tolist(),
            modules=[module for module in model.provenance["versions"] if module.isidentifier()],
        )
        if uri := tracker.wait("The model is saved, but not logged: fit it again for that.").get("model_uri"):
            print(f"In MLflow: {uri}")
    return 0
