"""Invented news: seeded stories on a few subjects, and reports of single events."""

import random

from hypersdi import Document

SUBJECTS = {
    "heating": "boiler radiator compressor installer refrigerant insulation homeowners winter",
    "fuel": "petrol diesel forecourt motorists litre refinery drivers garage",
    "weather": "wave summer drought thermometer forecast sunshine beaches wildfire",
    "other": "council theatre league harvest museum railway election orchestra",
}
LEADS = {"heating": "heat pump", "fuel": "pump", "weather": "heat", "other": ""}
PLATFORM = [
    (
        "Storm wrecks Kestrel oil platform",
        "A storm wrecked the Kestrel oil platform on Monday, and helicopters lifted forty workers"
        " to safety, the coastguard said.",
    ),
    (
        "Kestrel platform crew rescued after storm",
        "Helicopters rescued the workers of the Kestrel oil platform after a storm, according to"
        " the coastguard, which counted forty of them.",
    ),
    (
        "Coastguard says all safe at Kestrel",
        "All forty workers are safe after the storm that wrecked the Kestrel oil platform, and the"
        " coastguard has recalled its helicopters.",
    ),
]
RESULTS = [
    (
        f"{name} profit rises in third quarter",
        f"{name} said that its profit rose in the third quarter on higher oil sales {where}, and"
        " that its board will raise the dividend next year.",
    )
    for name, where in [("Altmoor", "to northern refiners"), ("Brenwick", "at home, mostly diesel")]
]


def story(subject, number, lead=None):
    """Returns a title and a text."""
    chance = random.Random(f"{subject} {number}")
    words = chance.sample(SUBJECTS[subject].split(), 5)
    words += [f"x{chance.randrange(300)}" for _ in range(12)]
    chance.shuffle(words)
    lead = LEADS[subject] if lead is None else lead
    return f"{subject[0]}{number} {lead}", " ".join(words)


def mixed(rounds, start=0):
    subjects = ["heating", "fuel", "weather", *["other"] * 5]
    return [
        story(subject, number * len(subjects) + place)
        for number in range(start, start + rounds)
        for place, subject in enumerate(subjects)
    ]


def document(title, text):
    return Document(id=title, title=title, text=text, source="Local files")
