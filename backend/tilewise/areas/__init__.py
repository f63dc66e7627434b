"""Areas of interest and exclusions, which limit the ground that a project works on."""
