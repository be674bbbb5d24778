"""Tables: reading, editing and preparing them."""
