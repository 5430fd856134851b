"""What a front end needs to show and change memories. It calls the same code as the commands."""
