"""What `icl clean`, `icl predict` and `icl demo` do."""
