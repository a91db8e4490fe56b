"""Renders the DAG's day as Airflow does, with Jinja alone. Run it with python3."""

import ast
import datetime
import pathlib
import types
import unittest

import jinja2


def render(**context: object) -> str:
    source = ast.parse(pathlib.Path(__file__).with_name("nightly_join.py").read_text())
    template = next(
        ast.literal_eval(node.value)
        for node in source.body
        if isinstance(node, ast.AnnAssign) and node.value and ast.unparse(node.target) == "DAY"
    )
    jinja = jinja2.Environment(undefined=jinja2.StrictUndefined)
    jinja.filters["ds"] = lambda time: time.strftime("%Y-%m-%d")
    return str(jinja.from_string(template).render(macros=datetime, **context))


class DayTest(unittest.TestCase):
    def test_a_scheduled_run_takes_its_interval(self) -> None:
        start = datetime.datetime(2026, 7, 17, 2)
        self.assertEqual(render(data_interval_start=start), "2026-07-17")

    def test_a_run_with_no_logical_date_takes_the_day_before(self) -> None:
        run = types.SimpleNamespace(run_after=datetime.datetime(2026, 7, 18, 9))
        self.assertEqual(render(dag_run=run), "2026-07-17")


if __name__ == "__main__":
    unittest.main()
