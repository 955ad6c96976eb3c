# "Mary likes musicals" is S : like' musicals' mary'.
# The verb wants a third person singular subject, so "musicals likes Mary" fails.
:- S, NP

Mary     => NP_3sm          {mary'}
musicals => NP_3p           {musicals'}
likes    => (S\NP_3s)/NP    {like'}
