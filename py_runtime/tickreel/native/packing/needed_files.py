"""Which of a program's source files, and which other modules, a replay may import."""

import ast
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tickreel.programs.source import (
    LIBRARY_FOLDERS,
    PACKAGE_FOLDER,
    SourceFiles,
    files_imported,
    first_files,
    imports_at,
    parse_leniently,
)

_Function = ast.FunctionDef | ast.AsyncFunctionDef
# What these tests give in a module that is imported.
_KNOWN_TESTS = {
    "__name__ == '__main__'": False,
    "'__main__' == __name__": False,
    "__name__ != '__main__'": True,
    "'__main__' != __name__": True,
    "TYPE_CHECKING": False,
    "typing.TYPE_CHECKING": False,
}


def needed_files(source: SourceFiles) -> list[Path]:
    """All but those that only a main block imports, itself or in functions that only it uses."""
    if source.main.is_relative_to(PACKAGE_FOLDER):
        return source.files  # a bundled program is its folder
    return sorted(_reach(source, _functions_of_main_block)[0])


def needed_imports(source: SourceFiles, *, as_main: bool = False) -> set[str]:
    """The dotted names that they import, without those in functions that nothing in them uses.

    A trial finds the imports of an installed package, whose functions serve many programs. An app
    runs `as_main`, so all its imports count.
    """
    if source.main.is_relative_to(PACKAGE_FOLDER) or source.root.name in LIBRARY_FOLDERS:
        return set()
    if as_main:
        trees = (parse_leniently(file.read_bytes()) for file in source.files)
        return {name for tree in trees for node in ast.walk(tree) for name in _absolute(node)}
    return _reach(source, _plain_functions)[1]


def _absolute(node: ast.AST) -> list[str]:
    """The modules that it imports by their full names."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module and not node.level:
        return [node.module]
    return []


def _reach(
    source: SourceFiles, if_used: Callable[[ast.Module], list[_Function]]
) -> tuple[set[Path], set[str]]:
    """The files and the absolute imports. `if_used` gives the functions that may not count."""
    needed: set[Path] = set()
    imported: set[str] = set()
    used: set[str] = set()
    unused: list[tuple[Path, _Function]] = []
    waiting: list[tuple[Path, ast.AST]] = []

    def add(files: Iterable[Path]) -> None:
        for file in set(files).intersection(source.files) - needed:
            needed.add(file)
            module = parse_leniently(file.read_bytes())
            functions = if_used(module)
            unused.extend((file, each) for each in functions)
            waiting.extend((file, each) for each in module.body if each not in functions)

    add(first_files(source.main))
    while waiting:
        file, statement = waiting.pop()
        for node in _walk_imported(statement):
            used.update(_names_in(node))
            imported.update(_absolute(node))
            if imports := imports_at(node):
                add(files_imported(imports, file, source.main))
        waiting += [each for each in unused if each[1].name in used]
        unused[:] = [each for each in unused if each[1].name not in used]
    return needed, imported


def _outcome(test: ast.expr) -> bool | None:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return False if _outcome(test.values[0]) is False else None
    is_short = isinstance(test, ast.Compare | ast.Name | ast.Attribute)
    return _KNOWN_TESTS.get(ast.unparse(test)) if is_short else None


def _walk_imported(start: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, without the branches that only a script takes."""
    waiting = [start]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, ast.If) and (outcome := _outcome(node.test)) is not None:
            waiting += node.body if outcome else node.orelse
        else:
            waiting += ast.iter_child_nodes(node)


def _plain_functions(module: ast.Module) -> list[_Function]:
    """The top-level ones without a decorator, since one with it may be called in any way."""
    return [each for each in module.body if isinstance(each, _Function) and not each.decorator_list]


def _functions_of_main_block(module: ast.Module) -> list[_Function]:
    """The plain ones that it reaches."""
    blocks = [each for each in module.body if isinstance(each, ast.If)]
    waiting: list[ast.AST] = [each for each in blocks if _outcome(each.test) is not None]
    left = _plain_functions(module)
    reached: list[_Function] = []
    while waiting:
        names = {name for node in ast.walk(waiting.pop()) for name in _names_in(node)}
        found = [each for each in left if each.name in names and each not in reached]
        reached += found
        waiting += found
    return reached


def _names_in(node: ast.AST) -> list[str]:
    """A string counts only where it is looked up, since a job often has its executor's name."""
    match node:
        case (
            ast.Name(id=name)
            | ast.Attribute(attr=name)
            | ast.alias(name=name)
            | ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=str(name)), *_])
            | ast.Subscript(value=ast.Call(), slice=ast.Constant(value=str(name)))
        ):
            return [name]
    return []
