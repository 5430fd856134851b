"""The form in which the bridge takes a reply. Hooks import this module, so it is apart from `extension`."""

from __future__ import annotations

import json
from collections.abc import Mapping

from recall_core.base.events import Reply
from recall_core.base.payload import Payload
from recall_core.base.project import Project
from recall_core.base.runtime import HookCall, Response, Runtime


class ExtensionRuntime(Runtime):
    """The base for a host that is wired with an `Extension`. A subclass only has to decode."""

    def encode(self, call: HookCall, reply: Reply) -> Response:
        return Response(stdout=json.dumps(reply.as_dict()))

    def read_response(self, response: Response) -> Reply:
        try:
            return Reply.from_dict(Payload(json.loads(response.stdout)))
        except (ValueError, TypeError):
            return Reply()

    def is_enabled(self, project: Project, environ: Mapping[str, str]) -> bool:
        from recall_core.hosts.bridge.installer import ExtensionInstaller

        installer = self.installer()
        return not isinstance(installer, ExtensionInstaller) or installer.is_enabled(project, environ)
