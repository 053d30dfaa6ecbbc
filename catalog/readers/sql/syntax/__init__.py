"""From text to statements, and from tokens to trees."""
