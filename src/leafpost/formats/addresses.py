"""E-mail addresses, in any script."""

_LONGEST = 254


def email_address(typed: str) -> str | None:
    """Normalised, or None if it is not one address. Nothing is looked up."""
    from email_validator import EmailNotValidError, validate_email

    text = typed.strip()
    # What looks like an encoded word would be decoded in a header, into who knows what.
    if len(text) > _LONGEST or "=?" in text:
        return None
    try:
        return validate_email(text, check_deliverability=False, test_environment=True).normalized
    except EmailNotValidError:
        return None
