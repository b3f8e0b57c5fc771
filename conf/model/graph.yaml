# Scored arcs decoded as a maximum spanning tree, standing for Jaja's MSTParser.
stack: false
