"""The pages of administrators."""

from hypersdi.web.admin import crawls, groups, merges, overview, sources, users

ROUTERS = [area.router for area in (overview, sources, users, groups, crawls, merges)]
