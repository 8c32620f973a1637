"""Parses a date and time as a person typed it, and rejects ambiguous ones."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from autograder.errors import InputError

EXAMPLE_TIME = '"2027-02-05 17:00 America/Los_Angeles"'
_ABBREVIATIONS_BY_ZONE = {
    "America/Los_Angeles": ("PST", "PDT"),
    "America/Denver": ("MST", "MDT"),
    "America/Chicago": ("CDT",),
    "America/New_York": ("EST", "EDT"),
    "America/Anchorage": ("AKST", "AKDT"),
    "Pacific/Honolulu": ("HST",),
    "Europe/Lisbon": ("WET", "WEST"),
    "Europe/Paris": ("CET", "CEST"),
    "Europe/Athens": ("EET", "EEST"),
    "Asia/Tokyo": ("JST",),
    "Asia/Seoul": ("KST",),
    "Asia/Hong_Kong": ("HKT",),
    "Australia/Sydney": ("AEST", "AEDT"),
    "Pacific/Auckland": ("NZST", "NZDT"),
}
_ZONE_BY_ABBREVIATION = {
    abbreviation: zone
    for zone, abbreviations in _ABBREVIATIONS_BY_ZONE.items()
    for abbreviation in abbreviations
}
_AMBIGUOUS_ABBREVIATIONS = {
    "CST": "America/Chicago or Asia/Shanghai",
    "BST": "Europe/London or Asia/Dhaka",
    "IST": "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
    "AST": "America/Halifax or Asia/Riyadh",
}
_TIME_AND_ZONE = re.compile(
    r"(?i)(?P<time>.*?(?:\d:\d\d(?::[\d.]+)?(?:\s*[ap]\.?m\b\.?)?|\d\s*[ap]\.?m\b\.?))"
    r"\s*\(?(?P<zone>[^\d():][^()]*?)?\)?"
)
_UTC_OFFSET = re.compile(r"(?i)(?:UTC|GMT)?\s*([+-])([01]?\d|2[0-3]):?([0-5]\d)?")


def parse_time(text: str, default_zone: tzinfo | None = None, local_zone: str = "") -> datetime:
    """Return an aware datetime. `text` must name a time zone unless `default_zone` is given.

    `local_zone` is the IANA name that an ambiguous abbreviation, such as CST, stands for.
    """
    match = _TIME_AND_ZONE.fullmatch(" ".join(text.split()))
    if not match:
        raise InputError(f"{text!r} is not a date with a time of day. Write it as {EXAMPLE_TIME}.")
    zone_name = match["zone"] or ""
    if local_zone and zone_name.upper() in _AMBIGUOUS_ABBREVIATIONS:
        zone_name = local_zone
    zone = parse_zone(zone_name) if zone_name else default_zone
    if zone is None:
        raise InputError(f"{text!r} names no time zone. Write it as {EXAMPLE_TIME}.")
    time = _parse_naive_time(match["time"]).replace(tzinfo=zone)
    if zone_name.upper() in _ZONE_BY_ABBREVIATION:
        return _match_abbreviation(time, zone_name)
    if not tz.datetime_exists(time) or tz.datetime_ambiguous(time):
        raise InputError(f"The clocks change at {text!r}. Choose another time, or give it in UTC.")
    return time


def to_naive_utc(time: datetime) -> datetime:
    """Convert an aware datetime to the form that nbgrader's gradebook stores."""
    return time.astimezone(UTC).replace(tzinfo=None)


def format_timestamp(naive_utc: datetime) -> str:
    """Format a time as nbgrader does in timestamp.txt."""
    return f"{naive_utc:%Y-%m-%d %H:%M:%S.%f} UTC"


def _match_abbreviation(time: datetime, abbreviation: str) -> datetime:
    for fold in (0, 1):
        if time.replace(fold=fold).tzname() == abbreviation.upper():
            return time.replace(fold=fold)
    raise InputError(
        f"{time.tzinfo} is on {time.tzname()} that day, not {abbreviation}. "
        f"Name your city's zone, as in {EXAMPLE_TIME}."
    )


def _parse_naive_time(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    is_year_first = bool(re.match(r"\d{4}", text))
    try:
        # A missing field or an ambiguous field order makes the two results differ.
        candidates = {
            parser.parse(text, default=default, dayfirst=day_first and not is_year_first)
            for default, day_first in ((datetime(2000, 1, 1), False), (datetime(2004, 3, 2), True))
        }
    except ValueError, OverflowError:
        raise InputError(f"{text!r} is not a date and time. Write it as {EXAMPLE_TIME}.") from None
    if len(candidates) > 1:
        raise InputError(f"{text!r} could mean more than one day. Write it as {EXAMPLE_TIME}.")
    return candidates.pop()


def parse_zone(name: str) -> tzinfo:
    """Return the time zone for an IANA name, a UTC offset or an unambiguous abbreviation."""
    uppercase = name.upper()
    if uppercase in ("UTC", "GMT", "Z"):
        return UTC
    if alternatives := _AMBIGUOUS_ABBREVIATIONS.get(uppercase):
        raise InputError(f"{name} is the name of several time zones. Use {alternatives}.")
    if match := _UTC_OFFSET.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(offset if match[1] == "+" else -offset)
    if uppercase in _ZONE_BY_ABBREVIATION:
        return ZoneInfo(_ZONE_BY_ABBREVIATION[uppercase])
    zones = {zone.upper(): zone for zone in available_timezones() if "/" in zone}
    if zone := zones.get(uppercase.replace(" ", "_")):
        return ZoneInfo(zone)
    raise InputError(f"{name!r} is not a time zone. Name a region and city, as in {EXAMPLE_TIME}.")
