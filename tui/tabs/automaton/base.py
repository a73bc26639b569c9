"""What the Automaton tab and its views share."""

from engine.analysis.automaton.inputs import AutomatonInputs
from engine.analysis.automaton.results import AutomatonAnalysis
from engine.analysis.automaton.steps import build_timeline
from tui.state.views.automaton import AutomatonViewState
from tui.tabs.component import TabComponent

type AutomatonComponent = TabComponent[AutomatonInputs, AutomatonViewState, AutomatonAnalysis]


async def merge_pair(
    component: AutomatonComponent, merge_count: int, pair: tuple[int, int]
) -> None:
    """Make `pair` the merge after the first `merge_count`, and show it."""
    timeline = await component.compute_for_edit(build_timeline)
    inputs = await component.compute_for_edit(AutomatonAnalysis.add_merge, merge_count, pair)
    component.model.set_edited_inputs(inputs)
    step = timeline.finals_step + len(inputs.merges or ())
    component.update_state(view="merges", step=step, previews_merge=False, state=None, cursor=None)
