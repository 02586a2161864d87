"""Events: stored with the change that they tell of, followed by every process, and relayed to NATS."""

from leafpost.infra.bus.bus import Bus
from leafpost.infra.bus.relay import BusStatus, relay_to
from leafpost.infra.bus.stored import forget_events_of

__all__ = ["Bus", "BusStatus", "forget_events_of", "relay_to"]
