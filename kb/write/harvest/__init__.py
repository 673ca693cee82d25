"""Journal entries made from the history. Other packages use only the names below."""

from kb.write.harvest.harvesting import Harvest, Harvested, harvest

__all__ = ["Harvest", "Harvested", "harvest"]
