"""WebSub: a feed's hub sends its new items as they are published."""
