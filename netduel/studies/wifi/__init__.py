"""Wi-Fi under a jammer. There is no paper to judge, so every question is our own."""
