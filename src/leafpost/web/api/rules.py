from litestar import Response, delete, get, patch, post, put
from litestar.params import JSONBody

from leafpost.features.catalogue import Features
from leafpost.features.rules.trials import RulePreview
from leafpost.features.rules.values import Rule, RuleDraft, RuleFilter
from leafpost.infra.jobs import Job
from leafpost.web.api.envelopes import Data
from leafpost.web.api.refreshing import accepted
from leafpost.web.dialect import Routes
from leafpost.web.request import Body, PathId, Request


class RuleSwitch(Body):
    is_enabled: bool


def rule_routes(features: Features) -> Routes:
    rules, trials = features.rules, features.rule_trials

    @get("/api/rules")
    async def list_rules(request: Request) -> Data[list[Rule]]:
        return Data(await rules.of_user(request.user_id))

    @post("/api/rules")
    async def create_rule(request: Request, data: JSONBody[RuleDraft]) -> Data[Rule]:
        """It acts on what arrives, or is saved, from now on."""
        return Data(await rules.store(request.user_id, None, data))

    @put("/api/rules/{rule_id:int}")
    async def replace_rule(request: Request, rule_id: PathId, data: JSONBody[RuleDraft]) -> Data[Rule]:
        return Data(await rules.store(request.user_id, rule_id, data))

    @patch("/api/rules/{rule_id:int}")
    async def switch_rule(request: Request, rule_id: PathId, data: JSONBody[RuleSwitch]) -> Data[Rule]:
        return Data(await rules.switch(request.user_id, rule_id, data.is_enabled))

    @delete("/api/rules/{rule_id:int}")
    async def delete_rule(request: Request, rule_id: PathId) -> None:
        """What it has done stays."""
        await rules.delete(request.user_id, rule_id)

    @post("/api/rules/preview", status_code=200)
    async def preview_rule(request: Request, data: JSONBody[RuleFilter]) -> Data[RulePreview]:
        """Which of the newest articles such a rule would match. Nothing is changed."""
        return Data(await request.unless_abandoned(trials.preview(request.user_id, data)))

    @post("/api/rules/{rule_id:int}/apply", status_code=202)
    async def apply_rule(request: Request, rule_id: PathId) -> Response[Data[Job]]:
        """To the articles that are already there. It sends no notifications."""
        return accepted(await trials.apply(request.user_id, rule_id))

    return [list_rules, create_rule, replace_rule, switch_rule, delete_rule, preview_rule, apply_rule]
