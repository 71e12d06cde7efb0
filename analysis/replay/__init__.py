"""From a recorded run's packets and events to a page that plays them."""
