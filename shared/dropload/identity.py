"""Who dropload signs in as, where no secret is given."""

from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from azure.core.credentials import TokenCredential

_HOSTS_CLIENT_ID = "AzureWebJobsStorage__clientId"


def on_azure() -> bool:
    return bool(os.environ.get("WEBSITE_INSTANCE_ID") or os.environ.get("WEBSITE_SITE_NAME"))


@cache
def credential(client_id: str | None = None) -> TokenCredential:
    """The app's managed identity on Azure, and the developer's own sign-in elsewhere."""
    from azure.identity import DefaultAzureCredential, ManagedIdentityCredential

    if on_azure() or client_id:
        client_id = client_id or os.environ.get("AZURE_CLIENT_ID") or os.environ.get(_HOSTS_CLIENT_ID)
        return ManagedIdentityCredential(client_id=client_id)
    return DefaultAzureCredential()
