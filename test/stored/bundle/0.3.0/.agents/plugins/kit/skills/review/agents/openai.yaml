policy:
  allow_implicit_invocation: false
