// The names of films, people and studios. All are invented.
the glass harbour :- NP : the_glass_harbour:f
winter orchard :- NP : winter_orchard:f
red meridian :- NP : red_meridian:f
paper moons :- NP : paper_moons:f
nightjar :- NP : nightjar:f
salt road :- NP : salt_road:f
lantern :- NP : lantern:f
echo valley :- NP : echo_valley:f
the long tide :- NP : the_long_tide:f
marigold :- NP : marigold:f
iron meadow :- NP : iron_meadow:f
driftwood :- NP : driftwood:f
ada quill :- NP : ada_quill:p
boris venn :- NP : boris_venn:p
clara oduya :- NP : clara_oduya:p
dev marsh :- NP : dev_marsh:p
elena roake :- NP : elena_roake:p
farid lune :- NP : farid_lune:p
greta holm :- NP : greta_holm:p
hugo tarn :- NP : hugo_tarn:p
ines varga :- NP : ines_varga:p
jonas pike :- NP : jonas_pike:p
northlight :- NP : northlight:s
bluebird pictures :- NP : bluebird_pictures:s
kestrel :- NP : kestrel:s
old mill studios :- NP : old_mill_studios:s
