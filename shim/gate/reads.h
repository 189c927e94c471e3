// Which files may be held from being read: by a name that a `read=` entry matches, or as the same file as one that has.
#pragma once
#include "names.h"

// Takes the text of a `read=` entry as `filter_add` does.
void watch_reads_of(char *path);
void watch_no_reads(void);
bool are_reads_watched(void);

// Replaces `name` as `find_name` does.
bool is_read_watched(const struct place *place, char name[NAME_BYTES]);
// For a file that has no name here.
bool may_be_watched_file(const struct file_facts *facts);
// Due when a rename or a link may give a file a watched name.
void doubt_watched_files(void);

// A process that has listed a file's folder may have come upon the file in a scan.
void note_listing(int thread, const struct file_facts *folder);
bool has_listed_folder_of(int thread, const struct place *file);
