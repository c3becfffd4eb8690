"""The garden's operator, with one Python module."""

from tickreel.room import Hook, Module, Room


class WishingWell(Module):
    """Passes each traveler's first wish to the oracle, and shows the answer."""

    id = "wishing-well"
    state = {"wishers": {"type": "array", "items": {"type": "string"}}}
    writes = ["MaterialSelection", "Label"]
    jobs = ["oracle"]

    def on_interact(self, hook: Hook) -> None:
        wisher, wishers = hook.event["actor"], hook.state["wishers"]
        if wisher in wishers:
            hook.write("Label", {"text": "One wish each"})
            return
        hook.state["wishers"] = [*wishers, wisher][-32:]
        hook.request_job("oracle", {"wisher": wisher, "wish": int(hook.random() * 100)})

    def on_job_result(self, hook: Hook) -> None:
        answer = hook.event["value"] or "The water stays dark"
        variant = "active" if hook.event["outcome"] == "ok" else "inactive"
        hook.write("MaterialSelection", {"variant": variant})
        hook.write("Label", {"text": answer})
        hook.mark("wish", answer)


class Garden(Room):
    name = "garden"  # so that any studio finds this operator for the sample's reels
    modules = [WishingWell()]
