import numpy as np

from mlstrategy.city import CAMERAS, CITIZENS
from mlstrategy.sprites import Sprite

NEAR = ["##..... .##..#. ..####. ...#... .......", "#...... .#..##. .#####. ..#.... .#....."]
FAR = ["......# .#...#. ..###.. ..##... .#.....", "##..... ..#.... ..####. ...#..# ...#..."]
DRONES = ["###.... .#..... .#####. .#...#. .......", "....##. ....#.. #####.. ..#.... .##...."]


def island(far: bool):
    def both_ways(name, drawing):
        mirrored = " ".join(row[::-1] for row in drawing.split())
        return Sprite(name, drawing), Sprite(name, mirrored)

    birds = [sprite for drawing in (FAR if far else NEAR) for sprite in both_ways("bird", drawing)]
    others = CAMERAS.others + both_ways("drone", DRONES[far])
    return CAMERAS.but(birds=tuple(birds), others=others, prevalence=0.2)


def readings(frames):
    return 8 * np.round((150 + 100 * frames.x) / 8)


def survey(cameras, seed, photos=2600, archived=1400):
    dice = np.random.default_rng(seed)
    local = cameras.sample(3000, dice, burst=3)
    sent = CITIZENS.but(birds=cameras.birds, others=cameras.others).sample(photos, dice)
    archive = CAMERAS.sample(archived, dice)
    return {
        "x": readings(local + sent + archive),
        "y": np.concatenate([local.y, sent.y, archive.sprite != "sky"]),
        "source": np.repeat(["cameras", "citizens", "archive"], [3000, photos, archived]),
        "burst": np.concatenate([np.arange(3000) // 3, 1000 + np.arange(photos + archived)]),
    }
