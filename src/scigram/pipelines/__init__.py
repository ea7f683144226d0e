"""The stages. They meet each other and the outside world only in the catalog."""
