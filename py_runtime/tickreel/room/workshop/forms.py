"""An object as a form, and a filled form as a world."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from tickreel.errors import TickreelError
from tickreel.room.behavior.graphs import bind_graph, pack
from tickreel.room.behavior.hooks import Behavior
from tickreel.room.behavior.profiles import JobContract, ScriptProfile
from tickreel.room.behavior.scripted import bind_script
from tickreel.room.installation import not_hearing
from tickreel.room.workshop import dependents, links, placing
from tickreel.room.workshop.choices import RECIPES
from tickreel.room.workshop.messages import BehaviorForm, FieldName, FormError, ObjectForm
from tickreel.room.workshop.revision import Data, Revision
from tickreel.room.workshop.text import as_text, is_within, listed, span_of
from tickreel.room.world.format import LOCKS, USUAL_LOOKS, Finishes, WorldObject
from tickreel.room.world.layout import World
from tickreel.sim.authored import Invalid, convert, read_json, within
from tickreel.sim.values.paths import json_path
from tickreel.sim.values.text import quote

_MAX_TEXT_BYTES = 2**18
_KEPT = ("kind", "place", "at", "art")
_CONTROLLED = (*_KEPT, "name", "look", "finishes", "behavior", "notifies", "opens_when")
_STARTS = {recipe.start.kind: recipe.start for recipe in RECIPES}
_CAUSE_PATH = r"\w+\.(active|occupied)\["
_WAYS_TO_HEAR = {
    "graph-response": "add an area node to the graph",
    "sensor-response": "give the script an onEvent hook",
    "async-response": "give the script an onEvent hook",
}
_OBJECT: Any = WorldObject
_PROFILE: Any = ScriptProfile


class InvalidForm(TickreelError):
    def __init__(self, flaw: FormError) -> None:
        super().__init__(flaw.text)
        self.flaw = flaw


def form_of(revision: Revision, id: str) -> ObjectForm:
    objects, world = revision.data["objects"], revision.world
    own, rest = world.objects[id], links.without_causes(objects[id])
    return ObjectForm(
        name=own.name or "",
        look=world.look_of(id),
        active_finish=own.finishes.active,
        inactive_finish=own.finishes.inactive,
        place=world.place_of(id),
        column=str(own.at[0]),
        row=str(own.at[1]),
        settings=as_text({key: value for key, value in rest.items() if key not in _CONTROLLED}),
        links={
            link: dict.fromkeys(others, True)
            for link, others in links.links_of(objects, id).items()
        },
        behavior=_behavior_form(revision.data, id) if objects[id]["kind"] == "prop" else None,
    )


def _behavior_form(data: Data, id: str) -> BehaviorForm:
    kind = links.behavior_kind(data["objects"][id])
    if kind in ("none", "touch-glow"):
        return BehaviorForm(kind)
    profile = {**data["objects"][id]["behavior"]}
    if kind == "graph-response":
        graph = profile.get("graph") or data["packages"][profile["package"]]["graph"]
        return BehaviorForm(kind, graph={"memories": {}, "layout": {}, **graph})
    del profile["kind"]
    script = profile.pop("script", None)
    if kind == "async-response":
        profile["jobs"] = {job: data["jobs"][job] for job in profile.get("jobs", [])}
    options = as_text({"configuration": {}, **profile})
    if kind == "module":
        return BehaviorForm(kind, options=options)
    text = as_text(script) if script else _STARTS[kind].script
    return BehaviorForm(kind, text, options, shown_jobs=profile.get("jobs"))


class FilledForm:
    """A checked form; making one raises InvalidForm. `data` is the world with the form applied.

    Whatever the form says is either in `data` or refused, and nothing else is changed.
    """

    def __init__(self, saved: Data, world: World, id: str, form: ObjectForm) -> None:
        self.data = {**saved, "objects": {**saved["objects"]}}
        self.behavior: Behavior | None = None
        self._world = world
        self._id = id
        self._form = form
        self._has_moved = False
        with self.blaming():
            self.data["objects"][id] = self._object(saved["objects"][id])
            self._link(links.links_of(saved["objects"], id))
            self._move()

    @contextlib.contextmanager
    def blaming(self) -> Iterator[None]:
        """Turns a fault of the world into one of the field that it came from."""
        try:
            yield
        except Invalid as error:
            raise InvalidForm(self._flaw_of(error)) from None

    def _object(self, saved: Data) -> Data:
        form, usual = self._form, Finishes()
        own = self._entries("settings", form.settings, _CONTROLLED)
        own |= {key: saved[key] for key in _KEPT if key in saved}
        if name := form.name.strip():
            own["name"] = name
        chosen = Finishes(active=form.active_finish, inactive=form.inactive_finish)
        if chosen != usual or "finishes" in saved:
            own["finishes"] = msgspec.to_builtins(chosen)
        if saved["kind"] == "gate":
            own["opens_when"] = None
        with within(f"objects.{self._id}"):
            kind: Any = type(convert(own, _OBJECT))
        self._refuse_causes(own)
        own = links.with_causes(own, saved)
        if saved.get("art") is not None and form.look != self._world.look_of(self._id):
            text = "Its picture from the map would hide this look; set `look` in Tiled instead."
            raise InvalidForm(FormError("look", "", text))
        if form.look != USUAL_LOOKS[kind] or "look" in saved:
            own["look"] = form.look
        if form.behavior is not None and form.behavior.kind != "none":
            if saved["kind"] != "prop":
                text = "Only a prop can have a behavior; add a prop, and link the two."
                raise InvalidForm(FormError(None, "", text))
            own["behavior"] = self._profile(form.behavior)
        return own

    def _refuse_causes(self, own: Data) -> None:
        key = LOCKS.get(own["kind"], "")
        for cause in links.CAUSES:
            if cause in (own.get(key) or {}):
                problem = f"{quote(cause)} is set by the boxes above; tick it there and remove this"
                raise Invalid(f"objects.{self._id}.{key}.{cause}", problem)

    def _move(self) -> None:
        form = self._form
        if not all(re.fullmatch(r"\s*[0-9]{1,9}\s*", each) for each in (form.column, form.row)):
            text = "A tile is a column and a row, each a whole number from 0."
            raise InvalidForm(FormError("position", "", text))
        at = int(form.column), int(form.row)
        moved = placing.moved(self._world, self.data, self._id, form.place, at)
        self._has_moved, self.data = moved is not self.data, moved

    def _profile(self, form: BehaviorForm) -> Data:
        profile: Data = {"kind": form.kind}
        if form.kind == "graph-response":
            with within(f"objects.{self._id}.behavior.graph"):
                profile["package"], package = pack(form.graph)
            self.behavior = bind_graph(package["graph"])
            self.data["packages"] = {**self.data.get("packages", {}), profile["package"]: package}
            return profile
        if form.kind != "touch-glow":
            options = self._entries("options", form.options or "", ("kind", "script", "package"))
            profile |= options
            for key in ("configuration", "jobs"):
                if options.get(key) in ({}, []):
                    del profile[key]
            if form.kind == "module":
                return profile
            profile["script"] = self._entries("script", form.script or "", (), may_be_blank=False)
        jobs = self._declare_jobs(profile, form.shown_jobs)
        with within(f"objects.{self._id}.behavior"):
            self.behavior = bind_script(convert(profile, _PROFILE), jobs)
        return profile

    def _declare_jobs(self, profile: Data, shown: Data | None) -> dict[str, JobContract]:
        """A form has the contracts themselves, where a file has only their names."""
        if isinstance(contracts := profile.get("jobs"), dict):
            profile["jobs"] = list(contracts)
            jobs = self.data["jobs"] = {**self.data.get("jobs", {})}
            for job, entered in contracts.items():
                if shown is not None and job in jobs and isinstance(entered, dict):
                    jobs[job] = _with_changes(jobs[job], shown.get(job, {}), entered)
                else:
                    jobs[job] = entered
        declared = {"jobs": self.data.get("jobs", {})}
        return convert(declared, dict[str, dict[str, JobContract]])["jobs"]

    def _link(self, before: dict[str, list[str]]) -> None:
        objects = self.data["objects"]
        wanted = {
            link: links.linked_by_boxes(objects, others, self._form.links.get(link, {}))
            for link, others in before.items()
        }
        kind = links.behavior_kind(objects[self._id])
        hears = self.behavior is not None and "onEvent" in self.behavior.hooks
        listens = self.behavior is not None and self.behavior.listens
        if wanted.get("sensors") and not (hears or kind == "module"):
            sensors = self._names(wanted["sensors"])
            text = f"Nothing here would hear {sensors}; {_way_to_hear(kind)}, or untick it."
            raise InvalidForm(FormError("sensors", "", text))
        is_idle = "sensors" in wanted and kind == "none" and not self.data.get("systems")
        if is_idle and wanted["unlocks"]:
            text = (
                f"Without a behavior it could never unlock {self._names(wanted['unlocks'])}; "
                "choose a behavior, or untick it."
            )
            raise InvalidForm(FormError("unlocks", "", text))
        if hears and not (wanted["sensors"] or listens):
            text = "Nothing would reach this behavior; choose a plate or an area, or add one first."
            raise InvalidForm(FormError("sensors", "", text))
        for link, others in wanted.items():
            links.set_link(objects, self._id, link, others)

    def _names(self, ids: list[str]) -> str:
        return listed([self._world.name_of(id) for id in ids])

    def _entries(
        self, field: FieldName, text: str, taken: tuple[str, ...], *, may_be_blank: bool = True
    ) -> Data:
        try:
            is_blank = may_be_blank and not text.strip()
            entries = {} if is_blank else read_json(text, max_bytes=_MAX_TEXT_BYTES)
            if not isinstance(entries, dict):
                raise Invalid("", "must be a JSON object, in { }")
            for key in entries.keys() & taken:
                raise Invalid(key, f"{quote(key)} is not set here; remove it")
        except Invalid as error:
            raise InvalidForm(_in_text(field, error, text)) from None
        return entries

    def _flaw_of(self, error: Invalid) -> FormError:
        behavior = self._form.behavior or BehaviorForm("none")
        # An id with a dot is quoted in the paths of wrong types, and plain in the others.
        plain, quoted = f"objects.{self._id}", json_path("objects", self._id)
        own = _inside(error, plain) or _inside(error, quoted)
        if self._has_moved:
            object = self.data["objects"][self._id]
            misfit = dependents.misfit_joint(self._world, error)
            why = misfit or placing.in_the_way(self._world, self._id, object, error)
            if why or (own and own.path in ("at", "place")):
                return FormError("position", "", why or error.problem)
        if own is None:
            if is_within(error.path, "jobs") and behavior.options:
                return _in_text("options", error, behavior.options)
            unheard = links.left_unheard(self._world, self.data["objects"], error)
            if unheard and "notifies" in self._form.links:
                return FormError("notifies", "", unheard)
            return FormError(None, error.path, error.problem)
        if inner := _inside(own, "behavior.graph"):
            return _in_graph(inner, behavior.graph or {})
        if inner := _inside(own, "behavior.script"):
            return _in_text("script", inner, behavior.script or "")
        if (inner := _inside(own, "behavior")) and behavior.options is not None:
            return _in_text("options", inner, behavior.options)
        return self._flaw_in_controls(own)

    def _flaw_in_controls(self, own: Invalid) -> FormError:
        for id in self.data["objects"][self._id].get("notifies", ()):
            if own.problem == not_hearing(id):
                remedy = _way_to_hear(links.behavior_kind(self.data["objects"][id]))
                text = f"Nothing in {self._world.name_of(id)} would hear it; {remedy} there first."
                return FormError("notifies", "", text)
        controls: tuple[FieldName, ...] = ("name", "look", "finishes", "notifies")
        for field in controls:
            if is_within(own.path, field):
                return FormError(field, "", own.problem)
        if "unlocked_by" in self._form.links and re.match(_CAUSE_PATH, own.path):
            return FormError("unlocked_by", "", own.problem)
        return _in_text("settings", own, self._form.settings)


def _way_to_hear(kind: str) -> str:
    return _WAYS_TO_HEAR.get(kind, "choose a sensor response")


def _with_changes(saved: Data, shown: Data, entered: Data) -> Data:
    """`saved`, with the entries in which `entered` differs from `shown`."""
    kept = {key: value for key, value in saved.items() if key in entered or key not in shown}
    changed = {key: value for key, value in entered.items() if (key, value) not in shown.items()}
    return kept | changed


def _inside(error: Invalid, outer: str) -> Invalid | None:
    if not is_within(error.path, outer):
        return None
    return Invalid(error.path.removeprefix(outer).removeprefix("."), error.problem)


def _in_text(field: FieldName, error: Invalid, text: str) -> FormError:
    span = span_of(error, text) if len(text) <= _MAX_TEXT_BYTES else (0, 0)  # it was not read
    return FormError(field, error.path, error.problem, span)


def _in_graph(error: Invalid, graph: Data) -> FormError:
    def blamed(table: str) -> str | None:
        names = graph.get(table)
        if not isinstance(names, dict):
            return None
        return next((each for each in names if _inside(error, json_path(table, each))), None)

    return FormError("graph", error.path, error.problem, None, blamed("nodes"), blamed("memories"))
