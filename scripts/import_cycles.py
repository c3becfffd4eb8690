"""A contract for import-linter, whose `acyclic_siblings` misses a cycle through an `__init__`."""

from graphlib import CycleError, TopologicalSorter

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, output


class NoCycles(Contract):
    """A ban on import cycles between modules. Imports under TYPE_CHECKING count too."""

    def check(self, graph: ImportGraph, verbose: bool, **_: object) -> ContractCheck:
        importers = {name: graph.find_modules_that_directly_import(name) for name in graph.modules}
        try:
            TopologicalSorter(importers).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"cycle": error.args[1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check: ContractCheck) -> None:
        output.print_error(" -> ".join(check.metadata["cycle"]))
