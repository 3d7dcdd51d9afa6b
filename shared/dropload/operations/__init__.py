"""What the CLI, the library and the triggers do, with no display and no argument parsing."""
