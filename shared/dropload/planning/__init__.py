"""Deciding what a part does to which table. Nothing here touches a database."""
