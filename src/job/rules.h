/* What spans several keys of a section: see Section.rules. */
#pragma once

#include "job/keys.h"

void rules_job(Reader *reader, const Place *place, void *target);
void rules_site(Reader *reader, const Place *place, void *target);
void rules_benchmark(Reader *reader, const Place *place, void *target);
void rules_board(Reader *reader, const Place *place, void *target);
void rules_mail(Reader *reader, const Place *place, void *target);
void rules_webhook(Reader *reader, const Place *place, void *target);
void rules_upload(Reader *reader, const Place *place, void *target);
void rules_reviews(Reader *reader, const Place *place, void *target);
